import { wording } from "../setup.js";
import { textPage } from "../trial/presenting.js";

export default textPage(wording.next);
