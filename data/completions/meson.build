install_data('crossbox.bash', rename: 'crossbox', install_dir: 'share/bash-completion/completions')
install_data('_crossbox', install_dir: 'share/zsh/site-functions')
install_data('crossbox.fish', install_dir: 'share/fish/vendor_completions.d')
