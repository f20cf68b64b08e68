// The structure of what grub-mkconfig and kernel-install write, without comments and most of the video set-up.
const script = (parts, ...values) => String.raw(parts, ...values).replaceAll('\\$', '$')

const header = (choice) => script`
if [ "\${next_entry}" ] ; then
   set default="\${next_entry}"
   set next_entry=
   save_env next_entry
   set boot_once=true
else
   set default="${choice}"
fi
if [ x"\${feature_menuentry_id}" = xy ]; then
  menuentry_id_option="--id"
else
  menuentry_id_option=""
fi
export menuentry_id_option
function load_video {
  if [ x$feature_all_video_module = xy ]; then
    insmod all_video
  else
    insmod efi_gop
  fi
}
if loadfont $font ; then
  set gfxmode=auto
  load_video
fi
`

const FOOTER = script`
if [ "$grub_platform" = "efi" ]; then
	fwsetup --is-supported
	if [ "$?" = 0 ]; then
		menuentry 'UEFI Firmware Settings' $menuentry_id_option 'uefi-firmware' {
			fwsetup
		}
	fi
fi
# Simply type the entries after this comment. Don't change the 'exec tail' line.
if [ -f  \${config_directory}/custom.cfg ]; then
  source \${config_directory}/custom.cfg
elif [ -z "\${config_directory}" -a -f  $prefix/custom.cfg ]; then
  source $prefix/custom.cfg;
fi
`

export const RHEL = script`set pager=1
if [ -f \${config_directory}/grubenv ]; then
  load_env -f \${config_directory}/grubenv
elif [ -s $prefix/grubenv ]; then
  load_env
fi
${header('${saved_entry}')}
if [ -f \${prefix}/user.cfg ]; then
  source \${prefix}/user.cfg
  if [ -n "\${GRUB2_PASSWORD}" ]; then
    set superusers="root"
    password_pbkdf2 root \${GRUB2_PASSWORD}
  fi
fi
insmod increment
if [ -n "\${boot_counter}" -a "\${boot_success}" = "0" ]; then
  if  [ "\${boot_counter}" = "0" -o "\${boot_counter}" = "-1" ]; then
    set default=1
    set boot_counter=-1
  else
    decrement boot_counter
  fi
  save_env boot_counter
fi
set root='hd0,gpt2'
if [ x$feature_platform_search_hint = xy ]; then
  search --no-floppy --fs-uuid --set=root --hint='hd0,gpt2'  2f64-a847
else
  search --no-floppy --fs-uuid --set=root 2f64-a847
fi
if [ -z "\${kernelopts}" ]; then
  set kernelopts="root=UUID=2f64-a847 ro  "
fi
insmod blscfg
blscfg
set boot_success=0
save_env boot_success boot_indeterminate
${FOOTER}`

export const RHEL_STUB = `search --no-floppy --fs-uuid --set=dev 2f64-a847
set prefix=($dev)/grub2
export $prefix
configfile $prefix/grub.cfg
`

export const ubuntuStub = (folder) => `search.fs_uuid 023f-385c root hd0,gpt2
set prefix=($root)'${folder}'
configfile $prefix/grub.cfg
`

const ubuntuEntry = (title, id, release) => script`
menuentry '${title}' --class ubuntu --class os $menuentry_id_option '${id}' {
	recordfail
	load_video
	gfxmode $linux_gfx_mode
	if [ x$grub_platform = xxen ]; then insmod xzio; insmod lzopio; fi
	search --no-floppy --fs-uuid --set=root 023f-385c
	if [ "\${initrdfail}" = 1 ]; then
		linux	/boot/vmlinuz-${release} root=PARTUUID=1 ro $vt_handoff
		initrd	/boot/initrd.img-${release}
	else
		linux	/boot/vmlinuz-${release} root=PARTUUID=1 ro panic=-1
	fi
}`

export const ubuntu = (choice, ...releases) => script`
if [ -s $prefix/grubenv ]; then
  set have_grubenv=true
  load_env
fi
if [ "\${initrdfail}" = 2 ]; then
   set initrdfail=
elif [ "\${initrdfail}" = 1 ]; then
   set next_entry="\${prev_entry}"
   set prev_entry=
fi
${header(choice)}
function recordfail {
  set recordfail=1
  if [ -n "\${have_grubenv}" ]; then if [ -z "\${boot_once}" ]; then save_env recordfail; fi; fi
}
function gfxmode {
	set gfxpayload="\${1}"
}
if [ \${grub_platform} != pc ]; then
  set linux_gfx_mode=keep
elif hwmatch \${prefix}/gfxblacklist.txt 3; then
  if [ \${match} = 0 ]; then set linux_gfx_mode=keep; else set linux_gfx_mode=text; fi
fi
${ubuntuEntry('Ubuntu', 'gnulinux-simple', releases[0])}
submenu 'Advanced options for Ubuntu' $menuentry_id_option 'gnulinux-advanced' {
${releases.map((each) => ubuntuEntry(`Ubuntu, with Linux ${each}`, `gnulinux-${each}`, each)).join('')}
}
${FOOTER}`

export const SUSE_STUB = script`set btrfs_relative_path="yes"
search --fs-uuid --set=root 77c1-90ab
set prefix=(\${root})/boot/grub2
source "\${prefix}/grub.cfg"
`

export const suse = (...releases) => script`
if [ -f \${config_directory}/grubenv ]; then
  load_env -f \${config_directory}/grubenv
fi
if [ "\${env_block}" ] ; then
  set env_block="(\${root})\${env_block}"
  export env_block
  load_env -f "\${env_block}"
fi
${header('${saved_entry}')}
for i in gfxterm; do
  if [ x\${use_append} = xtrue ]; then
     terminal_output --append $i
  elif terminal_output $i; then
     use_append=true;
  fi
done
menuentry 'SLES' --class sles $menuentry_id_option 'gnulinux-simple' {
	linux	/boot/vmlinuz-${releases[0]} root=UUID=77c1-90ab \${extra_cmdline}
}
submenu 'Advanced options for SLES' --hotkey=1 $menuentry_id_option 'gnulinux-advanced' {
${releases.map((each) => `menuentry 'SLES, with Linux ${each}' --hotkey=2 {\n linux /boot/vmlinuz-${each}\n}`).join('\n')}
}
if [ -f "/.snapshots/grub-snapshot.cfg" ]; then
  source "/.snapshots/grub-snapshot.cfg"
fi
hiddenentry 'Text mode' --hotkey 't' {
  set textmode=true
}
${FOOTER}`

export const grubenv = (...lines) => ['# GRUB Environment Block', ...lines, ''].join('\n').padEnd(1024, '#')

export const blsEntry = (machine, release, more = '', top = '/boot') => ({
  [`${top}/loader/entries/${machine}-${release}.conf`]: `title Rocky Linux (${release}) 9.4 (Blue Onyx)
version ${release}
linux /vmlinuz-${release}
options $kernelopts
grub_users $grub_users
${more}`,
})
