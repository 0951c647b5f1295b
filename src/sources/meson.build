sources += files('client.c', 'dir.c', 'download.c', 'redist.c', 'rpm/rpm.c', 'sources.c', 'tar.c', 'task.c',
  'text.c', 'apk/apk.c', 'apk/index.c', 'apk/segments.c', 'apk/trust.c', 'apt/alternatives.c',
  'apt/apt.c', 'apt/aptget.c', 'apt/build.c', 'apt/bundled.c', 'apt/deb.c', 'apt/dpkg.c',
  'apt/host.c', 'apt/install.c', 'apt/keyring.c', 'apt/layers.c', 'apt/pairing.c', 'apt/system.c',
  'conda/channels.c', 'conda/conda.c', 'conda/condarc.c', 'conda/install.c', 'conda/prefix.c',
  'oci/blobs.c', 'oci/oci.c', 'oci/whiteout.c', 'wheel/extras.c', 'wheel/pip.c', 'wheel/wheel.c')
