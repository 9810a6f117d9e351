# shellcheck shell=bash
# Functions that install what clport needs on Debian 12, and only what is missing. The other scripts source this.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$repository" || exit 1
target=${CARGO_TARGET_DIR:-$repository/target}
data_home=${XDG_DATA_HOME:-$HOME/.local/share}
debian_lavapipe=/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json

fail() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || fail "there is no sudo; run this as root: $*"
        sudo "$@"
    fi
}

install_packages() {
    command -v apt-get >/dev/null || fail "this is not Debian; install what these packages hold, then use cargo: $*"
    local package missing=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    # One unreachable source among the user's is no reason to stop.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

rust_is_recent() {
    local needed found
    needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(cargo --version 2>/dev/null) || return 1
    printf '%s\n' "cargo $needed" "$found" | sort -CV
}

# Debian keeps a current Rust, for its browsers, in the -web packages.
set_up_rust() {
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    rust_is_recent && return
    install_packages cargo-web rustc-web rustfmt-web rust-web-clippy
    PATH=/usr/bin:$PATH
    rust_is_recent || fail "clport needs a newer Rust than $(cargo --version); install one with rustup"
}

set_up_build() {
    install_packages ca-certificates gcc libc6-dev libvulkan1 ocl-icd-libopencl1
    set_up_rust
}

# Makes a copy of the Vulkan driver or layer manifest $1 as $3, with the library's full path in the folder $2.
relocate_manifest() {
    mkdir -p "$(dirname "$3")"
    sed -E "s|(\"library_path\": *\")([^\"]*/)?|\1$2/|" "$1" >"$3"
}

# Unpacks Mesa's driver $1 from Debian 12's backports in the folder $2, with the manifest $3. The system's graphics
# packages stay as they are.
unpack_backported_driver() {
    local driver=$1 folder=$2 manifest=$3 mirror scratch apt library
    # shellcheck disable=SC2016  # apt expands the field
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
    [[ -n $mirror ]] || return 1
    scratch=$(mktemp -d)
    mkdir -p "$scratch/lists/partial" "$scratch/parts"
    echo "deb $mirror bookworm-backports main" >"$scratch/sources.list"
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/parts"
        -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o Dir::State::Status=/dev/null -o APT::Sandbox::User=root)
    (cd "$scratch" && "${apt[@]}" update && "${apt[@]}" download mesa-vulkan-drivers && dpkg -x ./*.deb .) &&
        library=$(find "$scratch" -name "libvulkan_$driver.so") && install -D -t "$folder" "$library" &&
        relocate_manifest "$scratch"/usr/share/vulkan/icd.d/"$driver"_icd*.json "$folder" "$manifest"
    local status=$?
    rm -rf "$scratch"
    return "$status"
}

# Debian 12's lavapipe cuts loops short at 65,535 turns, and the one in its backports does not.
set_up_lavapipe_without_loop_cap() {
    local folder=$data_home/clport/lavapipe manifest=$data_home/vulkan/icd.d/clport_lavapipe.json
    unpack_backported_driver lvp "$folder" "$manifest" &&
        echo "Unpacked a lavapipe without the loop cap in $folder; removing $manifest disables it"
}

# Makes `clport inspect --amd` find the RADV of Debian 12's backports, which knows more instructions.
use_backported_radv() {
    local folder=$data_home/clport/radv
    local manifest=$folder/vulkan/icd.d/radeon_icd.json
    [[ -f $manifest ]] || unpack_backported_driver radeon "$folder" "$manifest" || return
    export XDG_CONFIG_HOME=$folder
}

# Mesa's package has the drivers for AMD and Intel GPUs, and lavapipe for the CPU.
set_up_driver() {
    local clport=$1 best
    "$clport" devices >/dev/null 2>&1 || install_packages mesa-vulkan-drivers
    best=$("$clport" devices | sed -n '/^1:/q; p')
    if [[ $best == *"loop cap"* ]]; then
        set_up_lavapipe_without_loop_cap || echo "Keeping Debian 12's lavapipe: kernels with very long loops will fail on it"
    fi
}

# Sets $vulkan_tools to a folder with conda-forge's lavapipe, validation layers and SPIR-V tools.
set_up_vulkan_tools() {
    vulkan_tools=${VULKAN_TOOLS:-$data_home/clport/vulkan-tools}
    [[ -x $vulkan_tools/bin/spirv-val ]] && return
    local packages=("mesa-lavapipe>=26" vulkan-validation-layers spirv-tools)
    echo "Installing ${packages[*]} from conda-forge in $vulkan_tools"
    if command -v micromamba >/dev/null; then
        micromamba create -y -q -p "$vulkan_tools" --override-channels -c conda-forge "${packages[@]}"
    else
        install_packages python3-venv
        /usr/bin/python3 -m venv "$target/rattler"
        "$target/rattler/bin/pip" install -q py-rattler
        "$target/rattler/bin/python" -c 'import asyncio, sys, rattler as r
records = asyncio.run(r.solve(["conda-forge"], sys.argv[2:], virtual_packages=r.VirtualPackage.detect()))
asyncio.run(r.install(records, sys.argv[1], show_progress=False))' "$vulkan_tools" "${packages[@]}"
    fi
}

# Prints the manifest of the lavapipe called $1: debian or current.
lavapipe() {
    case $1 in
    debian) echo "$debian_lavapipe" ;;
    current) echo "$vulkan_tools"/share/vulkan/icd.d/lvp_icd*.json ;;
    *) fail "there is no driver called $1; use debian or current" ;;
    esac
}
