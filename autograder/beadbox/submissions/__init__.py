"""From a platform's download to `submitted/<student>/<lesson>/`: `archive`, `importers`, `identity`, then `store`."""
