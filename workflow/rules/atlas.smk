"""Where does the model place each language among all the others?"""


rule atlas:
    input:
        tables=[],
        figures=[],
