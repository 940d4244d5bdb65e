cordon_module(deploy DEPENDS supervisor)
