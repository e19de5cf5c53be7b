"""At which layers is meaning shared between languages?"""


rule alignment:
    input:
        tables=[],
        figures=[],
