"""The steps of workflow/rules/fetch.smk that normalise data."""
