// Files under container/ are imported as text, which embeds them in the executable.
declare module "*Dockerfile" {
  const text: string;
  export default text;
}
declare module "*/zshrc" {
  const text: string;
  export default text;
}
declare module "*.sh" {
  const text: string;
  export default text;
}
