sources += files('apk/apk.c', 'apk/index.c', 'apk/segments.c', 'apk/trust.c', 'apt/alternatives.c',
  'apt/apt.c', 'apt/aptget.c', 'apt/bundled.c', 'apt/deb.c', 'apt/dpkg.c', 'apt/host.c', 'apt/keyring.c',
  'apt/pairing.c', 'apt/system.c', 'build.c', 'client.c', 'conda/channels.c', 'conda/conda.c',
  'conda/condarc.c', 'conda/install.c', 'conda/prefix.c',
  'dir.c', 'download.c', 'oci/image.c', 'oci/oci.c', 'oci/whiteout.c', 'redist.c',
  'source.c', 'tar.c', 'wheel/extras.c', 'wheel/pip.c', 'wheel/wheel.c')
