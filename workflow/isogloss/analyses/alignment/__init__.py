"""At which layers is meaning shared between languages?"""
