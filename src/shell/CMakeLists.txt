cordon_module(shell DEPENDS base)
