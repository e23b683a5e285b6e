"""Race separatrix against its peers. docs/speed.md gives the method and the commands."""
