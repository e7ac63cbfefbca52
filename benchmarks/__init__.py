"""Without this file, the package of the same name that Opacus installs would hide this folder."""
