# Every target installs what it needs. Slow things are kept in ~/.cache/lanecheck, or in $LANECHECK_CACHE.

JOBS ?= $(shell nproc)
IMAGE ?= out/image
RELEASE := out/build/release
SANITIZED := out/build/sanitized

# Expanded when a recipe runs, after the host has been checked.
CMAKE = "$$(ci/setup/toolchain.sh)/bin/cmake"
# Stand-ins for cxl and daxctl start Python hundreds of times, which is slow through a shim such as pyenv's.
CTEST = PATH="$$(python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'):$$PATH" \
        "$$(ci/setup/toolchain.sh)/bin/ctest" --output-on-failure --parallel $(JOBS) --test-dir
PYTEST = PATH="$$(ci/setup/peers.sh):$$PATH" "$$(ci/setup/python.sh)/pytest"
# A guest takes gigabytes of memory. Not for the command-line tests, one of which needs the machine to itself.
TWO_AT_A_TIME = --numprocesses $(JOBS) --maxprocesses 2 --dist worksteal

.PHONY: run test test-all unit sanitized lint cli-tests boot-tests tool image dist docs clean configure \
        nvidia-files host-build host-test host-all
.NOTPARALLEL:

run: host-test image  ## Boot the image in an emulated CXL server, and copy its report to out/report
	rm -rf out/report
	ci/boot/run.py $(IMAGE) out/report

test: host-test unit image  ## Unit tests and the end-to-end boot test
	"$$(ci/setup/python.sh)/pytest" ci/boot -m e2e --image $(IMAGE)

test-all: host-all lint sanitized cli-tests image boot-tests  ## Everything that CI runs

unit: configure
	$(CMAKE) --build $(RELEASE) --parallel $(JOBS) --target tests
	$(CTEST) $(RELEASE)

sanitized: host-build  ## Unit tests under ASan and UBSan
	ci/configure.sh $(SANITIZED) -DCMAKE_UNITY_BUILD=ON -DLANECHECK_SANITIZE=ON
	$(CMAKE) --build $(SANITIZED) --parallel $(JOBS) --target tests
	$(CTEST) $(SANITIZED)

lint: host-test configure
	ci/lint.sh $(RELEASE)

cli-tests: host-all tool  ## The command line, the formats, the packages and the Buildroot tree
	$(CMAKE) --build $(RELEASE) --parallel $(JOBS) --target test_tools
	$(PYTEST) ci/cli ci/buildroot

boot-tests: host-all configure  ## Every boot test, on the image in $(IMAGE)
	$(CMAKE) --build $(RELEASE) --parallel $(JOBS) --target lanecheck test_tools
	$(PYTEST) ci/boot --image $(IMAGE) $(TWO_AT_A_TIME)

tool: configure  ## out/bin/lanecheck
	$(CMAKE) --build $(RELEASE) --parallel $(JOBS) --target lanecheck
	$(CMAKE) --install $(RELEASE) --prefix out --strip

image: nvidia-files tool  ## The ISO and the PXE files, in out/image
	board/debian/image.sh $(IMAGE)

# First, so that a mistake in NVIDIA or a failed download stops the build at once.
nvidia-files: host-build
	@board/nvidia/download.sh >/dev/null

dist: tool  ## A tarball and a .deb, in out/dist
	ci/dist/build.sh out/dist

docs: configure  ## The manual's tables and the schema, from the code
	$(CMAKE) --build $(RELEASE) --parallel $(JOBS) --target report_schema
	$(RELEASE)/report_schema > docs/report.schema.json
	ci/manual.py

clean:
	rm -rf out

configure: host-build
	ci/configure.sh $(RELEASE) -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS=-O2

host-build host-test host-all: host-%:
	@ci/setup/host.sh $*
