def speed(bench):
    """x"""
