"""The bundled exercises, one TOML file each."""
