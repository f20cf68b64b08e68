import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const setEtcdDataAside = defineSpec({
  name: 'set_etcd_data_aside',
  about: 'Renames the folder `member` of an etcd that is held stopped to `member.before-RUN`. Nothing is deleted.',
  args: { restored: defaulted(flag, false, 'Then put in its place what stage_etcd_restore has made in this run.') },
})
