"""Where does the model place each language among all the others?"""

CROSSFIT, SHUFFLED, TOKEN_COUNTS = "crossfit", "shuffled", "token_counts"  # the estimators
