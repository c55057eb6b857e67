"""Speed, memory and quality of fit. docs/performance.md gives each command and its figures."""
