cordon_module(worktree DEPENDS paths profile sandbox)
