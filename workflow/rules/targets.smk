"""The named targets, besides `all`."""


rule fetch:
    """All that needs the network."""
    input:
        jobs.target("fetch"),


rule whitening:
    """Each model's covariance and whitening."""
    input:
        jobs.target("whitening"),


rule tables:
    """Every table."""
    input:
        jobs.target("tables"),


rule figures:
    """Every figure that the config asks for."""
    input:
        jobs.target("figures"),
