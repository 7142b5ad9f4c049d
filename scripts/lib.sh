# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Shared by the scripts: paths, errors, and the cache of things that are slow to fetch or build.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${BLOOMWALL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/bloomwall}
PATH=$PATH:/usr/sbin:/sbin
NEWEST_SUITE=trixie
export ROOT NEWEST_SUITE

# Variables given to a calling make must not reach the kernel's own build.
unset MAKEFLAGS MAKELEVEL MFLAGS ARCH KDIR

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 2
}

digest() {
	sha256sum | cut -c1-12
}

# cached NAME COMMAND...: print the cache directory NAME, first running COMMAND inside it if no
# earlier run finished. Checkouts share the cache, so one fills it while the others wait.
cached() {
	local dir=$CACHE/$1

	shift
	mkdir -p "$CACHE"
	[ -e "$dir/.done" ] || (
		flock -n 9 || { say "waiting for another process to finish $dir"; flock 9; }
		[ ! -e "$dir/.done" ] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@" >&2
		touch .done
	) 9>"$dir.lock"
	echo "$dir"
}

extract_debs() {
	local deb

	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}

# unpack PACKAGE...: put Debian packages' files in the current directory, installing nothing.
unpack() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
	extract_debs
}

# depends PACKAGE REGEX: the direct dependencies of PACKAGE whose names match.
depends() {
	apt-cache depends --important "$1" | sed -n 's/^ *|\?Depends: //p' | grep -E "$2"
}

# packages REGEX: the packages of scripts/packages whose purpose matches, one a line.
packages() {
	awk -v purpose="^($1)\$" '$1 ~ purpose { for (i = 2; i <= NF; i++) print $i }' \
		"$ROOT/scripts/packages"
}

# The Debian mirror that this machine uses.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# private_apt ARCHITECTURES SUITE...: from here on, apt sees those suites and nothing installed.
private_apt() {
	local architectures=$1 uri suite

	shift
	uri=$(mirror)
	mkdir -p apt/lists/partial apt/cache/archives/partial apt/none
	touch apt/status
	for suite; do
		echo "deb [arch=$architectures] $uri $suite main"
	done >apt/sources.list
	cat >apt/config <<-END
		Dir::State "$PWD/apt"; Dir::State::status "$PWD/apt/status";
		Dir::Cache "$PWD/apt/cache";
		Dir::Etc::SourceList "$PWD/apt/sources.list"; Dir::Etc::SourceParts "$PWD/apt/none";
		APT::Architectures "$architectures"; APT::Sandbox::User "$(id -un)";
		APT::Install-Recommends "false"; Acquire::Languages "none";
	END
	export APT_CONFIG=$PWD/apt/config
	apt-get -qq update
}
