cordon_module(supervisor DEPENDS harness journal sandbox worktree net PRIVATE deps::boost)
