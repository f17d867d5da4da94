from treelens.files import write_text
from treelens.jobs.runner import job
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.report.page import config_text, report_page

with job(snakemake):
    layout = Layout(Grid(snakemake.params.settings))
    write_text(snakemake.output.page, report_page(layout))
    write_text(snakemake.output.config, config_text(layout))
