cordon_module(shell DEPENDS base PRIVATE deps::tree_sitter)
