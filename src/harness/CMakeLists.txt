cordon_module(harness DEPENDS profile policy PRIVATE deps::re2 deps::utf8proc deps::vterm)
