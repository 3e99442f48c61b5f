import { wording } from "../setup.js";
import { textPage } from "../trial/presenting.js";

/** People agree before their run exists. Only a preview shows this. */
export default textPage(wording.agree);
