from treelens.files import write_text
from treelens.jobs.runner import job
from treelens.report.methods_text import bibtex
from treelens.report.page import report_page
from treelens.report.provenance import config_text
from treelens.report.run_data import RunData

with job(snakemake):
    run = RunData(snakemake.params.settings, snakemake.input)
    write_text(snakemake.output.page, report_page(run, snakemake.params.shown))
    write_text(snakemake.output.config, config_text(run.layout))
    write_text(snakemake.output.references, bibtex(run))
