import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for types alone, count too."""
    graph = grimp.build_graph("sentiquant", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    in_order = list(graphlib.TopologicalSorter(imports).static_order())  # a circle raises
    assert in_order.index("sentiquant.analysis.request") < in_order.index("sentiquant.cli")
