/** esbuild copies the file beside the bundle, and the import is its path from there. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
