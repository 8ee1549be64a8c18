"""What the report and the browser review share: a job as data, and the making of a page.

Nothing here knows the loop. The components that draw the data are in `writers/assets`.
"""
