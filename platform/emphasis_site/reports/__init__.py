"""Tables and charts as data. Pages, exports and the paper kit draw the same ones, so they agree."""
