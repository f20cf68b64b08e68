const FILE = '/etc/yum.repos.d/tools.repo'
const TOOLS = {
  name: 'tools',
  description: 'Tools',
  baseurl: ['https://a.example/', 'https://b.example/'],
  gpgcheck: true,
}
const BY_HAND =
  '\uFEFF# ours\r\n[tools]\r\nName=Tools\r\ngpgcheck=1\r\nbaseurl=https://a.example/\r\n  https://b.example/'

export default [
  { args: TOOLS, files: { [FILE]: '[other]\nname=Other\n' }, changes: [`write ${FILE}`] },
  { args: { ...TOOLS, mode: '0600' }, files: { [FILE]: BY_HAND }, changes: [`set mode 0600 of ${FILE}`] },
  { args: { name: 'tools', state: 'absent' }, files: { [FILE]: BY_HAND }, changes: [`remove ${FILE}`] },
]
