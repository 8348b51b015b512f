.PHONY: test ci long release

test:
	go test ./...

ci:
	bash .ci/run

# The slow checks at their full size. They take about an hour on two cores.
long:
	bash .ci/install
	bash test/bridge/homeassistant/install
	MYCELIUM_TEST_EXTERNAL=1 MYCELIUM_TEST_LONG=1 go test -timeout 3h ./...

release:
	go run ./tools/release $(if $(VERSION),-version $(VERSION))
