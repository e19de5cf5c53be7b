"""In place of the pairwise analyses, for an atlas that names no contrasts: their targets say what to do."""

for target in PAIRWISE:

    rule:
        name: target
        input:
            refusal(study, target),
