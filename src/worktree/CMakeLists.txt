cordon_module(worktree DEPENDS paths profile journal sandbox PRIVATE deps::crypto)
