"""What can be told of a text's lines before they are scored: their kinds, forms and headings."""
