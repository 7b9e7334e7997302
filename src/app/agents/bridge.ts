export { bridge } from "../../agents/bridge.js";
