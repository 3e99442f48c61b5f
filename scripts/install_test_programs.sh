#!/bin/sh
# Installs the browsers, R and PostgreSQL's server where they are missing. $1 is the environment's bin.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
is_debian() { grep -qs '^ID=debian' /etc/os-release; }

apt_install() {
  if [ "$(id -u)" = 0 ]; then as_root=""; else as_root=sudo; fi
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

if [ -z "${BIDAKU_TEST_CHROMIUM:-}" ] && ! has chromium-headless-shell; then
  # Ubuntu's package is only a pointer to a snap, so only Debian's is used.
  if is_debian; then
    apt_install chromium chromium-headless-shell fonts-dejavu-core
  else
    "$1/playwright" install --with-deps chromium
  fi
fi

# Firefox plays nothing without a sound server.
if ! has firefox-esr || ! has pulseaudio; then
  if is_debian; then
    apt_install firefox-esr pulseaudio
  else
    echo "Put firefox-esr and pulseaudio on the PATH, or the Firefox test is skipped." >&2
  fi
fi

# Safari's engine. It needs a screen, and plays through GStreamer's PulseAudio sink.
if ! has WebKitWebDriver || ! has Xvfb; then
  if is_debian; then
    apt_install webkit2gtk-driver xvfb gstreamer1.0-plugins-good pulseaudio
  else
    echo "Put WebKitWebDriver, Xvfb and pulseaudio on the PATH, or the WebKit tests are skipped." >&2
  fi
fi

# The formulas and the report's script are compared with lme4's, and Mantel's test with vegan's.
r_packages="lme4 jsonlite vegan lmerTest ordinal emmeans glmmTMB"
if ! Rscript -e "find.package(strsplit('$r_packages', ' ')[[1]])" >/dev/null 2>&1; then
  if has apt-get; then
    apt_install r-base-core r-cran-lme4 r-cran-jsonlite r-cran-vegan \
      r-cran-lmertest r-cran-ordinal r-cran-emmeans r-cran-glmmtmb
  else
    echo "Install R with $r_packages, or the comparisons with them are skipped." >&2
  fi
fi

if ! has initdb && ! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1; then
  if has apt-get; then
    apt_install postgresql
  else
    echo "Install PostgreSQL and put initdb on the PATH, or its tests are skipped." >&2
  fi
fi
