"""How the default writer's adapter is made. No job runs any of this."""
