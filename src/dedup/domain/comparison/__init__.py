"""Says how alike two values of one field are."""
