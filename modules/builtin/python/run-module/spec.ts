export { runModule } from '#protocol/python-module.ts'
