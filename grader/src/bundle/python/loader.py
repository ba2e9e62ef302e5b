def _paste(sources: "dict[str, str]") -> None:
    import sys
    from builtins import compile, exec  # the solution may define its own
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    class Pasted:
        def find_spec(
            self, name: str, path: object = None, target: object = None
        ) -> "ModuleSpec | None":
            stem = name.replace(".", "/")
            for file in stem + ".py", stem + "/__init__.py":
                if file in sources:
                    spec = ModuleSpec(name, self, origin=file, is_package=file != stem + ".py")  # type: ignore
                    spec.has_location = True
                    return spec
            return None

        def create_module(self, spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            file = module.__file__ or ""
            exec(compile(sources[file], file, "exec", dont_inherit=True), vars(module))  # noqa: S102

        def get_source(self, name: str) -> "str | None":
            spec = self.find_spec(name)
            return sources[spec.origin] if spec and spec.origin else None

    sys.meta_path.insert(0, Pasted())
