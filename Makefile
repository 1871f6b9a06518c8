.PHONY: generate
generate:
	python scripts/generate.py
