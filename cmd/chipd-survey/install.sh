#!/bin/sh
# Installs the survey's programs into the current folder, on Debian 12.
set -eu

micromamba create --yes --quiet --prefix "$PWD/conda" --override-channels --channel conda-forge \
  gradle=7.4.2 openjdk=17.0.18 nodejs=24.16.0 python=3.13.16 gnupg=2.5.18

# The date pins the packages that these depend on.
PATH=$PWD/conda/bin:$PATH npm install --prefix . --no-audit --no-fund --ignore-scripts --before 2026-12-25 \
  @clack/prompts@1.9.0 @inquirer/prompts@10.0.1 cli-progress@3.12.0 enquirer@2.4.1 esbuild@0.28.2 jest@30.5.2 \
  nodemon@3.1.14 nx@24.1.1 ora@10.0.0 prompts@2.4.2 typescript@6.0.3 vite@8.4.6 vitest@5.1.2

# Debian keeps only the latest revision of a version.
apt-get download 'less=590-*' 'nano=7.2-*' 'pv=1.6.20-*' 'procps=2:4.0.2-*' 'libproc2-0=2:4.0.2-*' \
  'whiptail=0.52.23-*' 'libnewt0.52=0.52.23-*' 'libslang2=2.3.3-*' 'libpopt0=1.19+*' \
  'pinentry-curses=1.2.1-*' 'pinentry-tty=1.2.1-*'
for package in *.deb; do dpkg --extract "$package" debian; done
