from symgibbs.output import require_writable, write_output

__all__ = ["require_writable", "write_output"]
