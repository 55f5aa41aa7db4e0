# Snakemake applies this profile by itself. It overrides a cluster's profile key by key, so cores
# and resources do not belong here.
keep-going: true
rerun-incomplete: true
scheduler: greedy
