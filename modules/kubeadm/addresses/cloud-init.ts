import type { Files } from '#agent/api/host.ts'

export const CLOUD_DROP_INS = '/etc/cloud/cloud.cfg.d'

/** cloud-init's main file, whether or not it exists, and all that is in its folder of drop-ins. */
export function cloudConfigs(files: Files): string[] {
  return ['/etc/cloud/cloud.cfg', ...files.list(CLOUD_DROP_INS).map((name) => `${CLOUD_DROP_INS}/${name}`)]
}
