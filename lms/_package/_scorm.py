"""SCORM 1.2 and 2004 packages of one SCO.

The manifest states no mastery score. With one, an LMS overrules the drill, which may grade by
mastery, and marks a learner as failed who only took a break.

Nor does it declare objectives. Moodle 4.5 cannot import one that has a `mapInfo`, and takes any
other to mean a pass mark of 100%.
"""

from collections.abc import Mapping
from urllib.parse import quote
from xml.etree import ElementTree as ET

from drillkit.lms._package._lesson import PAGE, Files, Lesson, player_files, xml_file
from drillkit.lms._result import digest


def scorm12(lesson: Lesson) -> Files:
    files = player_files(lesson, "scorm.js", scorm="1.2")
    namespaces = {
        "xmlns": "http://www.imsproject.org/xsd/imscp_rootv1p1p2",
        "xmlns:adlcp": "http://www.adlnet.org/xsd/adlcp_rootv1p2",
    }
    manifest, _ = _manifest(lesson, files, "1.2", namespaces, "adlcp:scormtype")
    return {"imsmanifest.xml": xml_file(manifest), **files}


def scorm2004(lesson: Lesson) -> Files:
    files = player_files(lesson, "scorm.js", scorm="2004")
    namespaces = {
        "xmlns": "http://www.imsglobal.org/xsd/imscp_v1p1",
        "xmlns:adlcp": "http://www.adlnet.org/xsd/adlcp_v1p3",
        "xmlns:imsss": "http://www.imsglobal.org/xsd/imsss",
    }
    manifest, item = _manifest(lesson, files, "2004 3rd Edition", namespaces, "adlcp:scormType")
    sequencing = ET.SubElement(item, "imsss:sequencing")
    # Or else the LMS counts merely leaving as completing and passing.
    controls = {"completionSetByContent": "true", "objectiveSetByContent": "true"}
    ET.SubElement(sequencing, "imsss:deliveryControls", controls)
    flow = ET.SubElement(manifest.findall("*/organization")[0], "imsss:sequencing")
    ET.SubElement(flow, "imsss:controlMode", choice="true", flow="true")
    return {"imsmanifest.xml": xml_file(manifest), **files}


def _manifest(
    lesson: Lesson, files: Files, version: str, namespaces: Mapping[str, str], type_name: str
) -> tuple[ET.Element, ET.Element]:
    """Return a manifest and its item. Their ids last, so an LMS keeps its records on an update."""
    manifest = ET.Element("manifest", dict(namespaces), identifier=f"drill-{digest(lesson.id)}")
    metadata = ET.SubElement(manifest, "metadata")
    ET.SubElement(metadata, "schema").text = "ADL SCORM"
    ET.SubElement(metadata, "schemaversion").text = version
    organizations = ET.SubElement(manifest, "organizations", default="course")
    organization = ET.SubElement(organizations, "organization", identifier="course")
    ET.SubElement(organization, "title").text = lesson.title[:200]
    item = ET.SubElement(organization, "item", identifier="lesson", identifierref="player")
    ET.SubElement(item, "title").text = lesson.title[:200]
    attributes = {"identifier": "player", "type": "webcontent", type_name: "sco", "href": PAGE}
    resource = ET.SubElement(ET.SubElement(manifest, "resources"), "resource", attributes)
    for name in files:
        ET.SubElement(resource, "file", href=quote(name))
    return manifest, item
