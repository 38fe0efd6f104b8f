"""From masks to regions, widths, millimetres and ratings."""
