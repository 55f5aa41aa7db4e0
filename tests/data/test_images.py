import shutil

import numpy as np
import pytest
from PIL import Image

from helpers import image_folder, noise_image
from tumorboard.data.breakhis import read_breakhis
from tumorboard.data.decoding import open_rgb, with_pixel_digests
from tumorboard.data.images import read_images
from tumorboard.data.listing import images_named_in
from tumorboard.errors import InputError


def read(source, **settings):
    return read_images({"images": source, "label": "label", "positive": ["malignant"]} | settings)


def test_a_folder_and_its_sheets_agree(tmp_path):
    sheet = image_folder(tmp_path / "é ü")
    for stray in (".DS_Store", "benign/Thumbs.db", "benign/._p0-0.png", "benign/p0-0_MASK.png"):
        (tmp_path / "é ü" / stray).write_bytes(b"stray")
    folder = read(tmp_path / "é ü", exclude=["*_mask.*"], patient_pattern=r"^(p\d+)-").samples
    sheet["path"] = "é ü\\" + sheet["path"].str.replace("/", "\\")
    sheet.to_csv(tmp_path / "sheet.csv", sep=";", index=False)
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False)
    for name in ("sheet.csv", "sheet.xlsx"):
        listed = read(tmp_path / name).samples
        assert listed[["path", "patient", "label"]].equals(folder[["path", "patient", "label"]])
        assert set(folder["path"]) <= set(map(str, images_named_in(tmp_path / name)))


def test_a_folder_alone_knows_no_patients(tmp_path):
    image_folder(tmp_path)
    assert not read(tmp_path).facts["patients_known"]
    with pytest.raises(InputError, match=r"finds no patient in benign/p0-0\.png"):
        read(tmp_path, patient_pattern="case(.*)")


def test_every_unreadable_image_is_listed_at_once(tmp_path):
    image_folder(tmp_path).to_csv(tmp_path / "sheet.csv", index=False)
    cut = tmp_path / "benign/p0-0.png"
    cut.write_bytes(cut.read_bytes()[:900])
    (tmp_path / "benign/p1-0.png").write_text("not an image")
    (tmp_path / "benign/p2-0.png").unlink()
    Image.new("1", (9000, 9000)).save(tmp_path / "benign/p3-0.png")
    message = r"(?s)4 of 20.*p0-0.png \(corrupt.*p1-0.*p2-0.png \(no such.*p3-0.png \(over 80 mega"
    with pytest.raises(InputError, match=message):
        with_pixel_digests(read(tmp_path / "sheet.csv").samples, 2)


def test_an_image_is_known_in_another_format_and_may_not_have_both_labels(tmp_path):
    image_folder(tmp_path)
    Image.open(tmp_path / "benign/p0-0.png").save(tmp_path / "benign/copy.bmp")
    assert with_pixel_digests(read(tmp_path).samples, 1)["pixel_digest"].duplicated().sum() == 1
    shutil.move(tmp_path / "benign/copy.bmp", tmp_path / "malignant")
    with pytest.raises(InputError, match=r"both labels.*p0-0\.png = .*copy\.bmp"):
        with_pixel_digests(read(tmp_path).samples, 1)


@pytest.mark.parametrize("form", ["L", "P", "RGBA", "16 bits", "12 bits"])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_any_pixel_format_gives_the_same_grey(tmp_path, form, suffix):
    grey = np.arange(256, dtype=np.uint16).reshape(16, 16)
    if form.endswith("bits"):
        image = Image.fromarray((grey * ((2 ** int(form[:2]) - 1) / 255)).round().astype(np.uint16))
    else:
        image = Image.fromarray(grey.astype(np.uint8)).convert(form)
    image.save(tmp_path / f"a.{suffix}")
    np.testing.assert_equal(np.asarray(open_rgb(tmp_path / f"a.{suffix}")), np.dstack([grey] * 3))


def test_a_partial_breakhis_copy_in_any_layout(tmp_path):
    names = ["B_A-14-22549AB-100-001.png", "B_A-14-22549AB-100-001.jpg", "M_DC-14-2523-100-001.jpg"]
    for seed, name in enumerate([*names, "B_A-14-22549G-40-001.png"]):
        noise_image(tmp_path / f"SOB_{name}", seed)
    samples = read_breakhis({"path": tmp_path, "magnification": 100}).samples
    assert samples[["patient", "slide", "subtype", "label"]].to_numpy().tolist() == [
        ["14-22549", "14-22549AB", "adenosis", 0],
        ["14-2523", "14-2523", "ductal carcinoma", 1],
    ]
    assert samples["path"][0].endswith(".png")
    with pytest.raises(InputError, match=r"no BreakHis images at 400x.*40, 100"):
        read_breakhis({"path": tmp_path, "magnification": 400})


def test_a_row_number_or_an_images_own_id_is_no_patient(tmp_path):
    sheet = image_folder(tmp_path).assign(image_id=range(20))
    sheet.drop(columns="patient").to_csv(tmp_path / "sheet.csv")
    assert not read(tmp_path / "sheet.csv").facts["patients_known"]
    sheet.rename(columns={"patient": "slide_id"}).to_csv(tmp_path / "sheet.csv")
    assert read(tmp_path / "sheet.csv").facts["patient_column"] == "slide_id"
