cordon_module(sandbox DEPENDS profile journal PRIVATE deps::boost deps::cap deps::seccomp)
