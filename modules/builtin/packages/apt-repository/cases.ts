const LINE = 'deb [arch=amd64] https://user:pw@pkgs.example/core:/v1.34/deb/ /'
const LISTS = '/etc/apt/sources.list.d'

export default [
  {
    args: { repo: LINE, mode: '0600' },
    files: { '/etc/apt/sources.list': '#deb http://old.example/ stable main\r\n' },
    changes: [
      'write /etc/apt/sources.list',
      `create folder ${LISTS}`,
      `write ${LISTS}/pkgs_example_core_v1_34_deb.list`,
    ],
    result: { sources_added: [`${LISTS}/pkgs_example_core_v1_34_deb.list`], sources_removed: [] },
  },
  { args: { repo: LINE }, files: { [`${LISTS}/a.list`]: `# ${LINE}` }, changes: [`write ${LISTS}/a.list`] },
  {
    args: { repo: 'ppa:ann/tools', state: 'absent' },
    files: {
      '/etc/os-release': 'VERSION_CODENAME=noble\n',
      [`${LISTS}/a.list`]: 'deb https://ppa.launchpadcontent.net/ann/tools/ubuntu  noble main\n'.repeat(2),
    },
    changes: [`remove ${LISTS}/a.list`],
    result: { sources_removed: [`${LISTS}/a.list`] },
  },
  {
    module: 'restore_apt_sources',
    args: { former: [{ path: `${LISTS}/a.list`, text: '# old\n' }, { path: `${LISTS}/b.list` }] },
    files: { [`${LISTS}/a.list`]: LINE, [`${LISTS}/b.list`]: LINE },
    changes: [`write ${LISTS}/a.list`, `remove ${LISTS}/b.list`],
  },
]
