"""Where does the model place each language among all the others?"""
