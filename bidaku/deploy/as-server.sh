#!/bin/sh
# The `bidaku` command with the server's user, settings and folder.
set -ae
. /etc/bidaku.env
cd /var/lib/bidaku
exec runuser -u bidaku -- /opt/bidaku/bin/bidaku "$@"
